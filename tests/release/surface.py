"""Prints all that a program may rely on, one fact a line. Run it in a checkout of a release."""

import argparse
import os


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = f"{prefix}{pattern.pattern}"
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield f"route /{route}"


def operations(schema):
    def fields(node):
        name = node.get("$ref", "").rpartition("/")[2]
        return schema["components"]["schemas"].get(name, {}).get("properties", {})

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            start = f"api {method.upper()} {path}"
            yield start
            yield from (f"{start} {p['in']} {p['name']}" for p in operation.get("parameters", []))
            answers = (a for status, a in operation["responses"].items() if status < "300")
            for part, bodies in (("body", [operation.get("requestBody", {})]), ("answer", answers)):
                for content in (c for body in bodies for c in body.get("content", {}).values()):
                    yield from (f"{start} {part} {name}" for name in fields(content["schema"]))


def flags(parser, command="mori"):
    yield f"command {command}"
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                yield from flags(child, f"{command} {name}")
        elif action.dest != "help":
            for word in action.option_strings or [action.dest.upper()]:
                yield f"command {command} {word}"
                yield from (f"command {command} {word} {c}" for c in action.choices or ())


def public_surface():
    from django.urls import get_resolver
    from drf_spectacular.generators import SchemaGenerator

    from mori.__main__ import COMMANDS
    from mori.config import GROUPS
    from mori.mcp_tools.registry import TOOLS
    from mori_client.commands import build_parser

    yield from routes(get_resolver().url_patterns)
    yield from operations(SchemaGenerator().get_schema(public=True))
    yield from flags(build_parser(COMMANDS))
    for name, tool in TOOLS.items():
        required = " ".join(tool.schema().get("required", [])) or "nothing"
        yield f"tool {name} needs a {tool.role} key and {required}"
        yield from (f"tool {name} {argument}" for argument in tool.schema()["properties"])
    for setting in (setting for group in GROUPS.values() for setting in group):
        yield from (f"setting {name}" for name in (f"MORI_{setting.name}", *setting.aliases))


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "mori.settings"
    django.setup()
    print("\n".join(sorted(set(public_surface()))))
