from mori_common.command_line import Options
from mori_common.text import count
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def reindex(options: Options) -> None:
    """Rebuild the search index from the store. Safe beside a running server."""
    from memories.search.sources import reindex_everything

    print(f"Indexed {count(reindex_everything(), 'item')}.")


class Command(MoriCommand):
    run = staticmethod(reindex)
