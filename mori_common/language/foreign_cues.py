"""How a rule is announced, and how a passing remark shows itself, in languages besides English."""

import re

from mori_common.language.detection import language_of

ANNOUNCES = "announces a rule"
_CLAUSE = r"(?:^|[,;:—–-] ?)"
# For each language: what announces a rule, and what makes it none after all.
_WORDINGS = {
    "russian": (
        r"\b(?:всегда|никогда не|впредь) (?:\S+ ){0,2}\w+(?:[аяеуо]й"
        r"|[ие]м|[^т]ь|и)(?:те|ся)?\b(?<!ии)"
        r"|с этого момента|с сегодняшнего дня|отныне|впредь|на будущее|в дальнейшем"
        r"|(?:в (?:этом|нашем) (?:проекте|репо\w*)|у нас)\b.*(?:использу|принято|пишем|, а не )"
        r"|\b(?:мы )?(?:решили|договорились|условились)\b|\b(?:запомни|имей в виду|учти)\b"
        r"|без исключений|\bправило\b|\bбольше (?:никогда|не \w+й)\b|\bхватит \w+ть|запрещено",
        r"\bпока\b|в этот раз|на этот раз|\bсейчас\b|\bсегодня\b|может быть|наверное|у меня"
        r"|\b(?:всегда|никогда не) (?:\w+[ауяе]ю|\w+[аяеи]л[аи]?|\w+[еиюуя]т(?:ся)?)\b",
    ),
    "german": (
        r"(?:^|, )(?:bitte )?(?:immer|nie|niemals)\b|^(?:\w+ ){1,6}(?:immer|nie|niemals)\b"
        r"|\bab (?:jetzt|sofort|heute)\b|von (?:jetzt|nun) an|in zukunft|künftig|für die zukunft"
        r"|(?:in (?:diesem|dem|unserem) (?:projekt|repo)|bei uns)\b"
        r"|\bmerk(?:e)? dir\b|denk d(?:a)?ran"
        r"|\bhaben (?:\w+ ){0,2}(?:entschieden|beschlossen|vereinbart|geeinigt)\b|ohne ausnahme"
        r"|ausnahmslos|grundsätzlich|\b(?:konvention|regel)\b|\bgenerell\b",
        r"\b(?:erst ?mal|vorerst|diesmal|dieses mal|gerade|vielleicht|noch nie|immer noch|bei mir"
        r"|immer wieder)\b|^ich\b(?! (?:will|möchte))|^(?:der|die|das) (?:\S+ ){1,3}\w+t\b"
        r"|\b(?:schlägt|stürzt|hängt|kommt|vergess\w*|failt|scheitert)\b.*\b(?:immer|nie)\b",
    ),
    "portuguese": (
        rf"{_CLAUSE}(?:sempre|nunca|jamais) (?!que\b|vi\b|dá\b|\w+(?:ei|ou|[çs]o)\b)"
        r"|a partir de (?:agora|hoje)|de agora em diante"
        r"|daqui (?:pra|para|em) (?:a )?(?:frente|diante)"
        r"|(?:pro|para o|no) futuro"
        r"|\bn(?:este|esse|o nosso) (?:projeto|repo\w*)|\bdecidi(?:mos|u)\b"
        r"|\bcombina(?:mos|do)\b|\blembr[ae](?:-se)?(?: de)?(?: que|:)"
        r"|sem exceç|\b(?:convenção|regra)\b"
        r"|^\w+[ae] sempre\b",
        r"por enquanto|por ora|des[st]a vez|\btalvez\b"
        r"|\bhoje\b(?<!de hoje)|^eu (?:sempre|nunca)",
    ),
    "spanish": (
        rf"{_CLAUSE}(?:siempre|nunca|jamás) (?!que\b|me\b|he\b|hab|da\b|falla)"
        r"|a partir de (?:ahora|hoy)|en adelante|(?:para|de cara a)l? (?:el )?futuro"
        r"|\ben (?:este|nuestro) (?:proyecto|repo\w*)"
        r"|\b(?:decidimos|acordamos)\b|hemos (?:decidido|acordado)"
        r"|\brecuerda(?: que|:)|acuérdate de que|sin excepci|\b(?:convención|norma|regla)\b"
        r"|^\w+[ae] siempre\b",
        r"por ahora|de momento|esta vez|\bquizás?\b|tal vez|\btodavía\b|^yo (?:siempre|nunca)",
    ),
    "french": (
        rf"{_CLAUSE}(?:toujours|jamais)\b"
        rf"|^(?:ne \w+ jamais|\w+[es] toujours)\b|désormais|dorénavant"
        r"|à partir de maintenant|à l.avenir|dans ce (?:projet|dépôt)|(?:on a|nous avons) décidé"
        r"|\b(?:retiens|souviens-toi)\b|sans exception",
        r"pour l.instant|pour le moment|cette fois|peut-être|^je\b",
    ),
    "chinese": (
        r"(?:每次|总是|始终|永远|一律|一定)[^，。]{0,14}(?:要|得|用|必须|别)"
        r"|(?:绝对|千万|永远)(?:不要|别|不能|不准|不许)"
        r"|从(?:现在|今天)(?:起|开始)|今后|以后|往后"
        r"|(?:这个|本|咱们|我们)(?:项目|仓库|团队)[里中]?.{0,8}(?:用|统一)"
        r"|(?:我们|咱们|团队)(?:已经)?(?:决定|商量好|定了)"
        r"|记住|记一下|约定|规矩|惯例|没有例外|无一例外|禁止|严禁|一律",
        r"这次|暂时|先(?:不要|别|跳过)|以后再|也许|可能|从来没|为什么|为啥|[吗呢]\W*$|^我每次",
    ),
    "japanese": (
        r"(?:必ず|常に|絶対に?|決して).*(?:[てで]|こと|ください|ないで|ように|禁止)[ねよ]?\W*$"
        r"|これからは|今後|以後|次からは"
        r"|(?:この|うちの)(?:プロジェクト|リポジトリ|チーム)では"
        r"|(?:こと|方針)に(?:決め|し[たま]|なっ)|覚えて(?:おいて|て)|覚えとい"
        r"|(?:うち|チーム)の(?:決まり|ルール|方針|慣習)"
        r"|例外な[くし]|(?:が|という)(?:ルール|決まり)|禁止",
        r"今回|今は|今だけ|とりあえず|いったん|かも|なんで|なぜ|[かの]\W*$",
    ),
}
_PATTERNS = {name: tuple(map(re.compile, pair)) for name, pair in _WORDINGS.items()}


def foreign_cues_in(sentence: str) -> set[str]:
    plain = sentence[:1_000].lower()
    if (patterns := _PATTERNS.get(language_of(plain))) is None or not patterns[0].search(plain):
        return set()
    return {"for now"} if patterns[1].search(plain) else {ANNOUNCES}
