from mori.core.commands import MoriCommand, on_the_store
from mori_client.commands.common import Options
from mori_client.common.text import count


@on_the_store
def reindex(options: Options) -> None:
    """Rebuild the search index from the store. Safe beside a running server."""
    from memories.search.sources import reindex_everything

    print(f"Indexed {count(reindex_everything(), 'item')}.")


class Command(MoriCommand):
    run = staticmethod(reindex)
