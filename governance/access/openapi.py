"""Tells the OpenAPI schema how a key is sent."""

from drf_spectacular.extensions import OpenApiAuthenticationExtension

from governance.access.authentication import KeyAuthentication


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "X-Api-Key"}
