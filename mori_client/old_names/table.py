"""Where each released name is now."""

# A released module, and the one that took its place. With "", all of its names are listed below.
MODULES = {}
# A released module, then the new home of each name that left it. `old=new` was renamed too.
NAMES = {}
# Today's module and class, then the attributes that were renamed.
ATTRIBUTES: dict[str, dict[str, str]] = {}
