from governance.admin import keys, people, projects, publishers, team

__all__ = ["keys", "people", "projects", "publishers", "team"]
