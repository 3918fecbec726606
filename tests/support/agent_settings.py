"""Points each agent CLI at the scripted model, with its telemetry and updates off."""

import json

from tests.support.services import TOOLS

_CODEX_CONFIG = """model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""
_VIBE_CONFIG = """active_model = "scripted"
enable_telemetry = false
enable_update_checks = false

[[providers]]
name = "local"
api_base = "{url}/v1"
api_key_env_var = "OPENAI_API_KEY"

[[models]]
name = "scripted"
alias = "scripted"
provider = "local"
"""
_HERMES_CONFIG = """model:
  default: scripted
  provider: custom
  base_url: {url}/v1
  api_key: dummy
  context_length: 128000
security:
  tirith_enabled: false
"""


def configure(laptop, url):
    """Writes their files, and returns their environment."""
    switched_on = """CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY
        DISABLE_AUTOUPDATER OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH
        OPENCODE_DISABLE_DEFAULT_PLUGINS OPENCODE_DISABLE_LSP_DOWNLOAD CLINE_NO_AUTO_UPDATE
        CLINE_TELEMETRY_DISABLED KIMI_DISABLE_TELEMETRY KIMI_CODE_NO_AUTO_UPDATE PI_OFFLINE
        KILO_DISABLE_AUTOUPDATE KILO_DISABLE_MODELS_FETCH KILO_DISABLE_DEFAULT_PLUGINS
        KILO_DISABLE_LSP_DOWNLOAD KILO_DISABLE_SESSION_INGEST KILO_DISABLE_SHARE KILO_NO_DAEMON
        OPENHANDS_SUPPRESS_BANNER"""
    keys = (
        "ANTHROPIC",
        "OPENAI",
        "GEMINI",
        "COPILOT_PROVIDER",
        "FACTORY",
        "KIMI_MODEL",
        "LLM",
        "MISTRAL",
    )
    environment = {
        **laptop.environment,
        **dict.fromkeys(switched_on.split(), "1"),
        **{f"{vendor}_API_KEY": "dummy" for vendor in keys},
        "PATH": f"{TOOLS}/node/bin:{laptop.environment['PATH']}",
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_TMPDIR": laptop.environment["TMPDIR"],
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_MODEL": "scripted",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "npm_config_offline": "true",
        "FACTORY_AIRGAP_ENABLED": "true",
        "FACTORY_DISABLE_KEYRING": "true",
        "FACTORY_DROID_AUTO_UPDATE_ENABLED": "false",
        "FACTORY_OTEL_ENABLED": "false",
        "KIMI_MODEL_NAME": "scripted",
        "KIMI_MODEL_BASE_URL": f"{url}/v1",
        "KIMI_MODEL_PROVIDER_TYPE": "openai",
        "KILO_TELEMETRY_LEVEL": "off",
        "PI_TELEMETRY": "0",
        "LLM_MODEL": "openai/scripted",
        "LLM_BASE_URL": f"{url}/v1",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    laptop.write(".codex/config.toml", _CODEX_CONFIG.format(url=url))
    quiet = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    for folder, login in ((".gemini", "gemini-api-key"), (".qwen", "openai")):
        security = {"auth": {"selectedType": login}}
        laptop.write(f"{folder}/settings.json", {**quiet, "security": security})
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"scripted": {"limit": {"context": 128_000, "output": 4_096}}},
    }
    laptop.write(
        ".config/opencode/opencode.json",
        {"model": "local/scripted", "share": "disabled", "provider": {"local": provider}},
    )
    laptop.write(
        ".cline/data/settings/global-settings.json",
        {"telemetryOptOut": True, "autoUpdateEnabled": False},
    )
    laptop.write(
        ".config/kilo/kilo.json", {"model": "local/scripted", "provider": {"local": provider}}
    )
    laptop.write(".vibe/config.toml", _VIBE_CONFIG.format(url=url))
    laptop.write(".hermes/config.yaml", _HERMES_CONFIG.format(url=url))
    endpoint = {"baseUrl": f"{url}/v1", "apiKey": "dummy"}
    droid = {
        "model": "scripted",
        "displayName": "scripted",
        "provider": "generic-chat-completion-api",
    }
    laptop.write(".factory/settings.json", {"customModels": [endpoint | droid]})
    pi = {"api": "openai-completions", "models": [{"id": "scripted"}]}
    laptop.write(".pi/agent/models.json", {"providers": {"local": endpoint | pi}})
    return environment


def trust(laptop, folder):
    """Answers the questions that Claude Code and Codex ask at a first start in a terminal."""
    path = laptop.home / ".claude.json"
    answers = json.loads(path.read_text()) if path.exists() else {}
    answers["projects"] = {str(folder): {"hasTrustDialogAccepted": True}}
    answers |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
    laptop.write(path, answers)
    with (laptop.home / ".codex/config.toml").open("a") as file:
        file.write(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n')
