"""The methods. To add one, write its module beside this one, and put its name in the list."""

from importlib import import_module

from levelgate.methods.base import Clustering, Method

# Of those that a run uses, the first is its classifier, and the first that clusters gives its
# populations.
METHODS = [
    "forest",
    "levelset",
    "kmeans",
    "gmm",
    "lstc",
    "moments",
]
THESIS_METHODS = ["kmeans", "lstc"]  # They need each event's LOF, so they run only on request.


def method_class(name: str) -> type[Method]:
    """Imported on demand, so that a job loads only the method that it runs."""
    return import_module(f"levelgate.methods.{name}").METHOD


def clustering_methods() -> list[str]:
    return [name for name in METHODS if issubclass(method_class(name), Clustering)]
