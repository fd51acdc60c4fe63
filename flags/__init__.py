"""absl flags, one module a group. The flags are a public interface; these modules are not."""

__all__: list[str] = []
