from governance.admin import keys, memories, people, projects, proposals, publishers, team

__all__ = ["keys", "memories", "people", "projects", "proposals", "publishers", "team"]
