"""The cache is Redis only in team mode, so only there is its client (7 MiB) imported."""

from django.conf import settings


def cache_errors() -> tuple[type[Exception], ...]:
    """What the cache raises while it is down."""
    if "redis" not in settings.CACHES["default"]["BACKEND"]:
        return ()
    from redis.exceptions import RedisError

    return (RedisError,)
