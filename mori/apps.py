import warnings

from django.apps import AppConfig
from django.contrib.admin.apps import AdminConfig
from django.core import checks
from django.urls import register_converter

from mori_core.commands import SETTINGS_CHECKS
from mori_core.converters import IdConverter


class MoriConfig(AppConfig):
    name = "mori"
    default = True

    def ready(self) -> None:
        import mori.celery  # noqa: F401 (tasks are enqueued through the app that this makes)
        from mori.checks import check_settings

        checks.register(check_settings, SETTINGS_CHECKS)
        register_converter(IdConverter, "id")
        warnings.filterwarnings("ignore", message="No directory at", module="whitenoise|django")


class MoriAdminConfig(AdminConfig):
    default = False
    default_site = "mori.web.site.MoriSite"
