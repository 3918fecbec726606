"""What a prompt does to the work: sets a task, asks a question, or only moves things along."""

import re
from enum import StrEnum

from mori_common.language.cues import PASSING, cues_in
from mori_common.language.keywords import keywords
from mori_common.text import one_line

GOAL_CHARACTERS = 600


class Ask(StrEnum):
    NOTHING = ""  # Small talk, a farewell, or a notice from the harness.
    GO_ON = "go on"  # "Carry on", "yes", "2": the work is whatever came before.
    CHORE = "chore"  # "Commit and push."
    QUESTION = "question"  # Its answer is all that is wanted.
    TASK = "task"


_FILLER = (
    r"\W*(?:(?:ok|okay|yes|yeah|yep|yup|sure|please|pls|now|just|so|and|then|right|great|cool|nice"
    r"|good|perfect|alright|hi|hello|hey|hmm+|thanks|thank you|let'?s|sí|vale)\b\W*){0,6}"
)
_POLITELY = r"(?:(?:can|could|would|will|shall) (?:you|we) (?:please |just |also |maybe )*)"
_PLEASANTRY = re.compile(
    r"(?i)(?:\W*(?:hi|hello|hey|hola|there|thanks|thank you|thx|a lot|so much|gracias|cheers"
    r"|(?:good ?)?bye|claude|work|job|awesome|well done"
    r"|good (?:night|morning|work|job)|see you|later|great|cool|nice|perfect"
    r"|(?:ok|okay|it|that|this)\W+works|works|looks good|lgtm"
    r"|that'?s (?:all|it|enough)|that is all|for (?:now|today|the day)|test|ping)"
    r"\b){1,8}\W*|/\w+\s*"
)
_LEAVING = re.compile(
    r"(?i)\b(?:(?:stop|leave it|pause|park it) (?:here|there|for)|call it a (?:day|night)"
    r"|(?:done|enough|all|it) for (?:today|tonight|the day)|(?:have|got|need) to (?:go|run)\W*$"
    r"|brb"
    r"|^\W*(?:\w+\W+){0,2}wrap (?:it )?up\W*$|(?:heading|off) (?:home|out|to (?:lunch|bed))"
    r"|(?:logging|signing) off"
    r"|(?:into|in|to) a meeting|gotta (?:go|run)|see you|good ?night|(?:good)?bye)\b"
)
_RESUMING_LATER = re.compile(
    r"(?i)\b(?:continue|carry on|finish|resume|pick|come back|get back|the rest)\b[^.?!\n]{0,40}"
    r"\b(?:tomorrow|later|next (?:time|week|session)|after lunch|in the morning|on \w+day)\b"
    r"|\b(?:stop|pause) (?:here|there|for now)\b"
)
_ABOUT_A_HANDOFF = re.compile(
    rf"(?i){_FILLER}{_POLITELY}?(?:(?:send|pass|close|cancel|reopen|list|show|write)\b.{{0,40}}"
    r"\bhand-?offs?(?:\W*$|[,.;]| (?:to|for|on|about|note|and|please)\b)"
    r"|hand (?:\w+ )?(?:off|over))"
)
_RESUMES = re.compile(r"(?i)\b(?:finish|complete|continue|resume|the rest of|remaining|pick up)\b")
_CARRY_ON = re.compile(
    rf"(?i){_FILLER}{_POLITELY}?(?:carry on|continue|keep going|go on|go ahead|proceed|resume"
    r"|pick (?:\w+ )?up|take over|(?:get )?back to|finish (?:it|up|off|th[ia][st]|what"
    r"|the (?:task|job|work|rest|feature))|where were we|what'?s next|sigue|continúa|adelante"
    r"|continuar?|prossiga|(?:mach )?weiter|weitermachen|продолж(?:ай|и|им|аем)(?:те)?)\b"
    r"|\W*(?:请)?(?:继续|続けて|続きを)"
)
_ASSENT = re.compile(
    rf"(?i){_FILLER}(?:(?:do|fix|try|go with|apply|implement|address) (?:it|that|this|them|those"
    r"|both|all|again)|(?:(?:do|go with|option|fix) )*#?(?:\d{1,6}|[a-z])|go|both|all(?: \w+)?|no|y"
    r"|sounds good|go for it|again)?(?:\W+please)?\W*"
)
_APPROVAL = re.compile(
    rf"(?i){_FILLER}(?:(?:all good|(?:that )?makes sense|(?:looks|sounds) good|agreed)\W*)?"
    r"(?:\w+\W+){0,2}(?:proceed|go ahead)\W*|(?:yes|yeah|yep)\W+(?:all good|(?:and )?do it)\W*"
)
_CHORE = re.compile(
    rf"(?i){_FILLER}{_POLITELY}?(?:git )?(?:commit|push|(?:open|create|make|raise) (?:a|the) "
    r"(?:draft )?(?:pr|pull request|commit)\b(?! desc)"
    r"|(?:open|create|make|start) (?:up )?an? (?:\w+ )?branch(?! (?:for|to|and)\b)"
    r"|run (?:all )?(?:the )?(?:tests?|linter|build)(?=\W*$))\b"
)
_MERGED = re.compile(rf"(?i){_FILLER}(?:I |I've |it'?s |(?:the )?PR (?:is )?)?merged(?: it)?\W*")
_ASKING = (
    r"(?:what|why|how|where|when|which|who|whose|is|isn'?t|are|aren'?t|was|were|does|doesn'?t|did"
    r"|do (?:we|you|i|they|these|those)|don'?t (?:we|you)|has|have (?:we|you)|can (?:i|it)"
    r"|should|would it|will (?:it|this|that)|(?:a |one )?(?:quick )?question|quick one|any idea"
    r"|i (?:forget|wonder)|qué|cómo|por qué)\b"
)
_READING = (
    r"(?:explain|describe|summari[sz]e|tell me|show|list|remind me|give me|review|compare"
    r"|eval(?:uate)?|(?:double.)?check|verify|confirm|print|read"
    r"|\w+ (?:me )?(?:a|the) (?:commit message|(?:pr|pull request) (?:description|summary|title))"
    r"|find (?:where|which|what)|run .{0,60} and (?:report|tell me))\b"
)
_QUESTION = re.compile(rf"(?i){_FILLER}(?:but )?(?:{_ASKING}|{_POLITELY}?{_READING})")
_CHANGING = (
    r"(?:add|fix|implement|write|create|make|build|change|update|remove|delete|drop|rename|move"
    r"|refactor|replace|migrate|port|finish|address|investigate|debug|find out|figure out)\b"
)
_WANTS_A_CHANGE = re.compile(
    rf"(?i)(?:^|[.?!,;:\n] *|\b(?:and|then|please|let'?s|need to|want to) ){_POLITELY}?{_CHANGING}"
    rf"|(?<!how )(?<!why )(?<!what )(?<!where )\b{_POLITELY}(?!{_READING})\w"
)
_ORDERS = re.compile(
    rf"{_WANTS_A_CHANGE.pattern}|\b(?:I|we)(?:'d| would| do)?(?: also)? (?:want|need|like|should)\b"
)
_NEW_COURSE = re.compile(
    r"(?i)\b(?:forget (?:about )?(?:that|it|this|the)|scrap|scratch that|never ?mind|new task"
    r"|change of plans?|the (?:real|actual|new) (?:task|goal|problem)|switch(?:ing)? to working"
    r"|drop that|leave that)\b|^\W*(?:actually|instead)\b.*\b(?:instead|rather)\b|^\W*instead\b"
)
_LEANS_ON_THE_LAST = re.compile(
    rf"(?i){_FILLER}(?:no|nope|but|also|wait|still|actually|it|that|this|these|those|they|#?\d+)\b"
    r"|(?:and|yes|yeah|yep)\b|.{0,80}\b(?:it|that|them|those|too|as well|also|again)\b"
)
_POINTS = re.compile(r"(?i)\b(?:fix|do|implement|apply|try|address) (?:it|that|this|those|them)\b")
_OPENS_AS_A_REPLY = re.compile(r"(?i)\W*(?:no|nope|but|and|wait|yes|yeah|yep|it'?s|that|#?\d+)\b")
_CHOOSES = {"choice", "we decided", "henceforth", "taste", "general prohibition", "we do not"}
_CHOOSES |= {"always, as an order", "we always", "you should always", "must always"}
# A team's plans share their folders, their dates and the command that reads them.
_FOLDERS_AND_DATES = re.compile(
    r"(?<!\S)@?(?:[\w.-]+/){2,}(?=\S)|\b\d{4}-\d\d-\d\d\b|^/[\w:-]+(?= \S)|\.md\b"
)
_PLAN_TITLE = re.compile(r"\s*#+ +(?:(?:implementation )?plan\W+)?(.+)", re.IGNORECASE)


def ask_in(request: str) -> Ask:
    text = request.strip().replace("’", "'")[:GOAL_CHARACTERS]
    is_short = len(text) < 160
    if not text or (is_short and (_PLEASANTRY.fullmatch(text) or _ABOUT_A_HANDOFF.match(text))):
        return Ask.NOTHING
    if is_short and (_CHORE.match(text) or reports_a_merge(text)):
        return Ask.CHORE
    is_parting = is_short and (_LEAVING.search(text) or _RESUMING_LATER.search(text))
    if is_parting and not _WANTS_A_CHANGE.search(_RESUMING_LATER.sub("", text)):
        return Ask.NOTHING
    if is_short and (_ASSENT.fullmatch(text) or _APPROVAL.fullmatch(text) or says_carry_on(text)):
        return Ask.GO_ON
    asks = _QUESTION.match(text) or text.endswith(("?", "？"))
    return Ask.QUESTION if asks and not _WANTS_A_CHANGE.search(text) else Ask.TASK


def wants_a_change(request: str) -> bool:
    return is_a_plan(request) or bool(_WANTS_A_CHANGE.search(request[:GOAL_CHARACTERS]))


def reports_a_merge(request: str) -> bool:
    return len(request) < 60 and bool(_MERGED.fullmatch(request))


def says_carry_on(request: str) -> bool:
    return bool(_CARRY_ON.match(request[:200].replace("’", "'")))


def resumes(request: str) -> bool:
    return says_carry_on(request) or bool(_RESUMES.search(request[:200]))


def subject_of(request: str) -> set[str]:
    """The words that say what it is about: "carry on with the refunds" gives `refund`."""
    text = _FOLDERS_AND_DATES.sub("", request[:GOAL_CHARACTERS])
    return set(keywords(_CARRY_ON.sub("", text, count=1) if says_carry_on(text) else text)) - _VAGUE


def puts_off(request: str) -> bool:
    """Whether the user says that the work will go on at another time."""
    return len(request) < 300 and bool(_RESUMING_LATER.search(request))


def picks_an_option(request: str) -> bool:
    return len(request) < 160 and bool(re.match(r"(?i)(?:option )?(?:\d|[a-d]\))(?:\W|$)", request))


def changes_course(request: str) -> bool:
    return bool(_NEW_COURSE.search(request[:200]))


def stands_alone(request: str) -> bool:
    """Whether it can be understood without what was said before it."""
    return len(subject_of(request)) >= 2 and not _LEANS_ON_THE_LAST.match(request[:200])


def refers_back(request: str) -> bool:
    """Whether it points at something that the agent has just said."""
    points = len(request) < 300 and _POINTS.search(request)
    return bool(points) or not (stands_alone(request) or is_weighty(request))


def is_weighty(request: str) -> bool:
    """Whether it sets out a piece of work, so that later and slighter requests are steps in it."""
    is_full = len(subject_of(request)) >= 4 and not _OPENS_AS_A_REPLY.match(request)
    return is_a_plan(request) or (is_full and bool(_ORDERS.search(request[:GOAL_CHARACTERS])))


def needs_background(request: str) -> bool:
    """Whether it is no goal by itself: a reply to the agent, or output sent without a word."""
    is_output = request.count("\n") > 3 and not _ORDERS.search(request[:GOAL_CHARACTERS])
    is_slight = len(subject_of(request)) < (4 if _OPENS_AS_A_REPLY.match(request) else 2)
    return not is_a_plan(request) and (is_output or is_slight)


def states_a_choice(sentence: str) -> bool:
    return bool(cues_in(sentence) & _CHOOSES) and not cues_in(sentence) & {*PASSING, "short"}


def is_a_plan(request: str) -> bool:
    return bool(_PLAN_TITLE.match(request))


def as_goal(request: str) -> str:
    """A plan gives its title, and then the start of its text without the headings."""
    if title := _PLAN_TITLE.match(request):
        body = re.sub(r"(?m)^#.*", "", request[title.end() :][: GOAL_CHARACTERS * 2])
        request = f"Carry out the plan “{title[1].strip()}”. {body}"
    return one_line(request, GOAL_CHARACTERS)


_VAGUE = set(
    keywords(
        "finish continue left stopped yesterday earlier previous session agent handoff task job "
        "rest unfinished started remaining quick code file branch carry plan were morning today "
        "doing lunch commit done feature"
    )
)
