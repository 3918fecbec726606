"""The files whose every value may be a secret, whatever it is called."""

from __future__ import annotations

from functools import lru_cache

from mori_common.redaction.secret_names import word_set

_NAMES = word_set("""
    .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .vault-token .s3cfg
    .boto .dockercfg .dev.vars .flaskenv .secrets .terraformrc kubeconfig credentials.json
    .credentials.json credentials.toml credentials.tfrc.json application_default_credentials.json
    local.settings.json rclone.conf accesstokens.json msal_token_cache.json env.local env.prod
    env.production env.staging
""")
_BEGINNINGS = (".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_ENDINGS = (
    *(".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kubeconfig"),
    *(".tfvars", ".tfvars.json", ".tfstate", "/environ", "/etc/shadow", ".mori/client.json"),
    *(".aws/", ".aws/credentials", ".kube/config", ".docker/config.json", "gh/hosts.yml"),
    *(".gem/credentials", ".cargo/credentials", ".codex/auth.json", ".mori/secret-key"),
    ".mori/settings.json",
)
_FOLDERS = (".aws/sso/cache/", ".config/gcloud/", "/run/secrets/", ".gnupg/")
_DATA = (".json", ".yml", ".yaml", ".toml")
_IN_DATA = ("service-account", "service_account", "serviceaccount", "client_secret", "adminsdk")
_COPIES = (".bak", ".backup", ".old", ".orig", "~")
_EXAMPLES = ("example", "sample", "template", ".dist", ".tpl", ".defaults", ".schema")
_CODE = ("process.env", "meta.env", "rails.env", "deno.env", "bun.env", "this.env", "self.env")


@lru_cache(5_000)
def holds_secrets(path: str) -> bool:
    """`.env.local` and `~/.aws/credentials` do. `.env.example` and `id_rsa.pub` do not."""
    path = path.lower().replace("\\", "/").rstrip("*")
    path = next((path.removesuffix(each) for each in _COPIES if path.endswith(each)), path)
    name = path.rpartition("/")[2].rpartition(":")[2]
    is_named = name in _NAMES or name.startswith(_BEGINNINGS) or path.endswith(_ENDINGS)
    is_data = name.endswith(_DATA) and (
        name.startswith("secrets.") or (name.endswith(".json") and any(w in name for w in _IN_DATA))
    )
    if not (is_named or is_data or any(folder in path for folder in _FOLDERS)):
        return False
    is_harmless = name == ".key" or name.endswith((*_CODE, ".pub", ".md"))
    return not (is_harmless or any(word in name for word in _EXAMPLES))


def could_be_code(word: str) -> bool:
    """`item.key` and `app.env` may be a file, or an attribute."""
    is_a_path = word.startswith(".env") or "/" in word or ":" in word
    return word.endswith((".key", ".env")) and not is_a_path
