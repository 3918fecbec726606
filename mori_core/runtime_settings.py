"""Settings that can change while the server runs, such as `runtime_settings.MORI_MODEL`.

The environment wins, then what an admin has stored, then what the server started with. Each
request and task reads the stored ones once, so every process obeys a change with no restart.
"""

import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from celery.signals import task_prerun
from django.conf import settings
from django.core.signals import request_started
from django.dispatch import receiver

from mori_core.encryption import decrypt, encrypt
from mori_core.models import StoredSetting


class RuntimeSettings(threading.local):
    _overrides: dict[str, Any] | None = None

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("MORI_"):
            raise AttributeError(name)
        return self._read().get(name, getattr(settings, name))

    def _read(self) -> dict[str, Any]:
        if self._overrides is None:
            rows = StoredSetting.objects.exclude(name__in=settings.FROM_ENVIRONMENT)
            self._overrides = {
                row.name: decrypt(row.value or "") if row.is_sealed else row.value for row in rows
            }
        return self._overrides

    def forget(self) -> None:
        self._overrides = None

    def store(self, values: Mapping[str, Any], secrets: Collection[str] = ()) -> None:
        for name, value in values.items():
            StoredSetting(
                name, encrypt(value) if name in secrets else value, name in secrets
            ).save()
        self.forget()

    def remove(self, names: Collection[str]) -> None:
        StoredSetting.objects.filter(name__in=names).delete()
        self.forget()

    @contextmanager
    def trying(self, values: Mapping[str, Any]) -> Iterator[None]:
        """Overrides settings temporarily, in this thread alone, without storing them."""
        self._overrides = {**self._read(), **values}
        try:
            yield
        finally:
            self.forget()


runtime_settings = RuntimeSettings()


@receiver(request_started)
@task_prerun.connect
def _read_afresh(**_: object) -> None:
    runtime_settings.forget()
