"""Users' text among a job's parameters."""

from typing import Any


class _InertText(str):
    def __repr__(self) -> str:
        return super().__repr__().replace("<", r"\x3c")


def inert(setting: Any) -> Any:
    """The same setting, but a list of names prints without `<`.

    The report pastes printed parameters into a script, which a name holding `</script>` would end.
    """
    if not isinstance(setting, list):
        return setting
    return [_InertText(item) if isinstance(item, str) else item for item in setting]
