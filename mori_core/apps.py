from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "mori_core"
    label = "core"  # Its table and migrations are stored under this name.
