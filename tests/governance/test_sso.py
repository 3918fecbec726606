import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client
from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.support.models import Scripted


class SignOnProvider(Scripted):
    def __init__(self):
        super().__init__()
        self.key = self.signing_key = RSAKey.generate_key(2048, {"kid": "one"})

    def answer(self, path, body, request):
        if path == "/keys":
            return 200, {"keys": [self.key.as_dict(private=False)]}, {}
        if path == "/token":
            now = int(time.time())
            claims = {"iss": self.url, "aud": "mori", "iat": now, "exp": now + 60, **self.claims}
            token = jwt.encode({"alg": "RS256", "kid": "one"}, claims, self.signing_key)
            return 200, {"access_token": "a", "token_type": "Bearer", "id_token": token}, {}
        routes = {"authorization_endpoint": "ask", "token_endpoint": "token", "jwks_uri": "keys"}
        return 200, {"issuer": self.url, **{k: f"{self.url}/{v}" for k, v in routes.items()}}, {}


@pytest.mark.parametrize("flaw", ["", "signature", "nonce", "state"])
def test_sign_on_makes_an_account_with_no_rights_and_only_on_proof(reviewer, settings, flaw):
    with SignOnProvider() as provider:
        settings.MORI_OIDC_ISSUER, browser = provider.url, Client()
        settings.MORI_OIDC_ADMIT = ["anyone"]
        settings.MORI_OIDC_CLIENT_ID, settings.MORI_OIDC_CLIENT_SECRET = "mori", "secret"
        asked = dict(parse_qsl(urlsplit(browser.get("/login/sso").url).query)) | {flaw: "forged"}
        provider.claims = {"sub": "42", "preferred_username": "rita", "nonce": asked["nonce"]}
        if flaw == "signature":
            provider.signing_key = RSAKey.generate_key(2048)
        response = browser.get("/login/sso/done", {"code": "c", "state": asked["state"]})
    assert response.status_code == (403 if flaw else 302)
    assert browser.get("/review").status_code == (302 if flaw else 403)  # Not the trusted rita.
