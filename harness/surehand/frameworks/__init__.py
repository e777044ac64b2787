"""What Surehand knows about particular libraries, one module for each."""

from __future__ import annotations

import importlib
from functools import cache, partial

from surehand.semantic.framework import Framework, Frameworks

# Each module is imported on first use, and has a `FRAMEWORK`.
_MODULES = {
    "pytest": ("pytest", "_pytest"),
    "mock": ("unittest", "mock", "pytest_mock"),
    "django": ("django",),
    "rest_framework": ("rest_framework",),
    "flask": ("flask",),
    "flask_restful": ("flask_restful",),
    "fastapi": ("fastapi",),
    "pydantic": ("pydantic", "pydantic_settings"),
    "attrs": ("attrs", "attr"),
    "sqlalchemy": ("sqlalchemy", "flask_sqlalchemy"),
    "celery": ("celery",),
    "click": ("click",),
    "factory_boy": ("factory",),
    "model_bakery": ("model_bakery",),
    "pandas": ("pandas",),
}


@cache
def _load(name: str) -> Framework:
    framework: Framework = importlib.import_module(f"{__name__}.{name}").FRAMEWORK
    framework.packages = _MODULES[name]
    return framework


FRAMEWORKS: Frameworks = {
    package: partial(_load, name) for name, packages in _MODULES.items() for package in packages
}
