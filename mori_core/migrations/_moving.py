"""For migrations that move a model or rename a field, and leave the database as it is."""

from functools import partial
from typing import Any

from django.db import migrations
from django.db.migrations.state import ProjectState


class MovedIn(migrations.SeparateDatabaseAndState):
    """Gives this app the model as `old` has it. A later migration of `old` calls `moved_out`."""

    def __init__(self, model: str, old: str) -> None:
        super().__init__()
        self.key = old, model.lower()

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        model = state.models[self.key].clone()
        model.app_label, model.options["db_table"] = app_label, "_".join(self.key)
        state.add_model(model)


def _relabel(model: str, old: str, new: str, apps: Any, schema_editor: Any) -> None:
    types = apps.get_model("contenttypes", "ContentType").objects
    types.filter(app_label=old, model=model.lower()).update(app_label=new)


def moved_out(model: str, old: str, new: str) -> migrations.SeparateDatabaseAndState:
    """Its content type follows it, and so do the permissions and admin log that point at that."""
    there, back = partial(_relabel, model, old, new), partial(_relabel, model, new, old)
    return migrations.SeparateDatabaseAndState(
        state_operations=[migrations.DeleteModel(model)],
        database_operations=[migrations.RunPython(there, back)],
    )


def renamed(model: str, old: str, new: str, field: Any) -> migrations.SeparateDatabaseAndState:
    """`field` names the old column, in `db_column`."""
    steps = [migrations.RenameField(model, old, new), migrations.AlterField(model, new, field)]
    return migrations.SeparateDatabaseAndState(state_operations=steps)
