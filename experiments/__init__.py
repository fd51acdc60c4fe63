"""The commands. They and their flags are a public interface; these modules are not."""

import pkgutil

# A folder of the user's that has this name, and no __init__.py, can still be imported from.
__path__ = pkgutil.extend_path(__path__, __name__)
__all__: list[str] = []
