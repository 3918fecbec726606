from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.text import count
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def wiki(options: Options) -> None:
    """Bring the Markdown wiki up to date now, and propose the edits made in it."""
    from django.conf import settings

    from teamwork.wiki import mirror

    if not mirror.is_on():
        raise ClientError("The wiki needs git, and MORI_WIKI left on.")
    proposed = mirror.synchronise(collect_edits=True)
    print(f"{settings.MORI_WIKI_DIR} is up to date; {count(proposed, 'edit')} proposed.")


class Command(MoriCommand):
    run = staticmethod(wiki)
