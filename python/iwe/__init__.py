"""Judges an AI agent's work against a workspace: a folder of schemas, policies and materials.

ws = iwe.Workspace("workspaces/ict-review")
ws.check().to_dict()
"""

# Names load on first use: the `iwe` command starts through this file, and some are optional.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from iwe.documents import extract as extract
    from iwe.environment import Environment as Environment
    from iwe.errors import ConflictError as ConflictError
    from iwe.errors import Error as Error
    from iwe.errors import MaterialsError as MaterialsError
    from iwe.errors import RefusedError as RefusedError
    from iwe.errors import WorkspaceError as WorkspaceError
    from iwe.gym import Env as Env
    from iwe.results import Change as Change
    from iwe.results import Finding as Finding
    from iwe.results import Report as Report
    from iwe.results import Step as Step
    from iwe.results import Task as Task
    from iwe.reward import RewardFunction as RewardFunction
    from iwe.reward import compute_score as compute_score
    from iwe.reward import prompt_dataset as prompt_dataset
    from iwe.reward import reward_function as reward_function
    from iwe.workspace import Checker as Checker
    from iwe.workspace import Workspace as Workspace

    __version__: str
else:
    _MODULES = {
        "documents": ["extract"],
        "environment": ["Environment"],
        "errors": ["ConflictError", "Error", "MaterialsError", "RefusedError", "WorkspaceError"],
        "gym": ["Env"],
        "results": ["Change", "Finding", "Report", "Step", "Task"],
        "reward": ["RewardFunction", "compute_score", "prompt_dataset", "reward_function"],
        "workspace": ["Checker", "Workspace"],
    }
    __all__ = [name for module, names in _MODULES.items() if module != "gym" for name in names]

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "__version__":
            return import_module("iwe._native").VERSION
        if name == "ray":
            return import_module("iwe.ray")
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"iwe.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'iwe' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
