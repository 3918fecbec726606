from governance.admin import keys, memories, people, projects, proposals, publishers

__all__ = ["keys", "memories", "people", "projects", "proposals", "publishers"]
