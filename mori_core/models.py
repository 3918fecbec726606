from django.db import models


class StoredSetting(models.Model):
    """One that an admin has set in the browser. See `mori_core.runtime_settings`."""

    name = models.CharField(max_length=60, primary_key=True)
    value = models.JSONField(null=True)
    is_sealed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name
