from argparse import ArgumentParser
from pathlib import Path

from mori.management.archives import replace_store, require_stopped
from mori_common.command_line import Options, add_json, show
from mori_common.text import count
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def import_data(options: Options) -> int:
    """Bring memories in. A Mori export fills an unused store, exactly. Anything else becomes
    proposals: a folder of Markdown, an ai-memory wiki, or the original Mori's SQLite file or
    JSONL dump."""
    from dataclasses import asdict

    from ingest.importers import import_memories
    from mori.store.archive import check_archive, is_archive, is_export
    from mori_core.actors import Actor

    if is_archive(options.file):
        words = f"It holds {count(check_archive(options.file), 'row')}."
        if not options.dry_run:
            require_stopped()
            words = replace_store(options.file, consent=False, keep_keys=is_export(options.file))
        show(options, {"detail": words}, words)
        return 0
    report = import_memories(
        actor=Actor.console("import"),
        path=options.file,
        project=options.project,
        dry_run=options.dry_run,
    )
    lines = [f"+ {name}" for name in report.proposed]
    lines += [f"Skipped {name}: {cause}" for name, cause in report.skipped]
    verb = "Would propose" if options.dry_run else "Proposed"
    lines.append(f"{verb} {len(report.proposed)}; {report.known} known already.")
    show(options, asdict(report), "\n".join(lines))
    return 0 if report.proposed or report.known else 1


class Command(MoriCommand):
    run = staticmethod(import_data)

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_json(parser)
        parser.add_argument("file", type=Path, metavar="PATH", help="a file or a folder")
        parser.add_argument("--project", "-p", default="", help="for memories that name none")
        parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")
