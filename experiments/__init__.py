"""The commands. They and their flags are a public interface; these modules are not."""

__all__: list[str] = []
