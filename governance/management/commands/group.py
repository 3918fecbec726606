from argparse import ArgumentParser

from mori_common.command_line import Options, add_actions, add_command, show
from mori_core.commands import MoriCommand, on_the_store


@on_the_store
def add(options: Options) -> None:
    """Put projects in a group, which is made if it is new."""
    from governance.access import project_groups
    from memories import audit
    from memories.projects.lookups import find_project, get_project
    from mori_core.actors import Actor

    actor = Actor.console()
    with audit.governed_write():
        joining = {get_project(actor, reference) for reference in options.projects}
        group = find_project(actor, options.name) or project_groups.create_group(
            actor=actor, name=options.name
        )
        project_groups.set_projects(
            actor=actor, group=group, projects=joining.union(group.projects.all())
        )
    print(f"{group} holds {', '.join(map(str, group.projects.all()))}.")


@on_the_store
def remove(options: Options) -> None:
    """Take projects out of a group. Its canon stays in the group."""
    from governance.access import project_groups
    from memories.projects.lookups import get_project
    from mori_core.actors import Actor

    actor = Actor.console()
    group = get_project(actor, options.name)
    leaving = {get_project(actor, reference) for reference in options.projects}
    project_groups.set_projects(
        actor=actor, group=group, projects=set(group.projects.all()) - leaving
    )
    print(f"{group} holds {', '.join(map(str, group.projects.all())) or 'no project'}.")


@on_the_store
def list_groups(options: Options) -> None:
    """List the groups, with their projects."""
    from memories.models import Project

    found = Project.objects.filter(is_group=True, merged_into=None).prefetch_related("projects")
    rows = {group.name: [project.name for project in group.projects.all()] for group in found}
    lines = [f"{name}: {', '.join(projects) or 'no project'}" for name, projects in rows.items()]
    show(options, {"groups": rows}, "\n".join(lines) or "No groups yet.")


class Command(MoriCommand):
    help = "Group projects, so that they share canon."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser)
        for name, run in (("add", add), ("remove", remove)):
            action = add_command(actions, name, run)
            action.add_argument("name", metavar="GROUP", help="a short name, such as payments")
            action.add_argument("projects", nargs="+", metavar="PROJECT", help="name or identity")
        add_command(actions, "list", list_groups, data=True)
