"""What the estimators have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, Self, TypeVar, cast

import sklearn
from sklearn.base import BaseEstimator, clone

from skmeta._utils.locks import cached_property

Method = TypeVar("Method", bound=Callable[..., Any])


def all_or_nothing(fit: Method) -> Method:
    """Make a method that fails, or is interrupted, leave its estimator as it was.

    The method must bind new objects to attributes, and not change the old ones in place.
    """

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)


def _with_index_of_series(transform: Method) -> Method:
    @wraps(transform)
    def indexed(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
        output = transform(self, X, *args, **kwargs)
        if hasattr(output, "iloc") and hasattr(X, "iloc") and len(output) == len(X):
            output.index = X.index
        return output

    return cast(Method, indexed)


class KeepsIndexMixin:
    """Give pandas output the index of a Series, which scikit-learn drops before release 1.7.2.

    List this mixin before ``TransformerMixin``.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if sklearn.__version__.startswith(("1.6.", "1.7.")):
            for name in {"transform", "fit_transform"} & set(vars(cls)):
                setattr(cls, name, _with_index_of_series(vars(cls)[name]))


class DerivesCachesMixin:
    """For an estimator whose cached properties follow from its fitted attributes.

    They are left out of its pickles and copies. List this mixin before ``BaseEstimator``.
    """

    def _is_cache(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def _forget(self) -> None:
        """Drop the caches, as the fitted attributes change."""
        for name in list(filter(self._is_cache, self.__dict__)):
            del self.__dict__[name]

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {name: value for name, value in state.items() if not self._is_cache(name)}


def _clone_estimators_only(value: Any) -> Any:
    return clone(value) if isinstance(value, BaseEstimator) else value


class SharesDataMixin:
    """Let clones share the parameters named in ``_shared_params``, which ``clone`` would copy.

    Such a parameter may be gigabytes of another library's vectors. One that is itself an
    estimator is cloned as usual. List this mixin before ``BaseEstimator``.
    """

    _shared_params: ClassVar[tuple[str, ...]] = ()

    def __sklearn_clone__(self) -> Self:
        # copy.copy would keep only what a pickle does.
        light = object.__new__(type(self))
        vars(light).update(vars(self))
        for name in self._shared_params:
            setattr(light, name, None)
        cloned = BaseEstimator.__sklearn_clone__(light)
        for name in self._shared_params:
            setattr(cloned, name, _clone_estimators_only(getattr(self, name)))
        return cloned

    def set_params(self, **params: Any) -> Self:
        """Set the parameters of this estimator, and of the estimators nested in it.

        Parameters
        ----------
        **params : dict
            New values, with keys such as ``embedding__weights`` for nested ones.

        Returns
        -------
        self : object
            This estimator.
        """
        own = BaseEstimator.get_params(self, deep=False)
        for key in params:
            name, nested, _ = key.partition("__")
            value = params.get(name, own.get(name))
            if nested and name in own and not hasattr(value, "set_params"):
                shown = (
                    repr(value) if value is None or isinstance(value, str) else type(value).__name__
                )
                raise ValueError(
                    f"Cannot set {key!r}: a nested key reaches only into an estimator, and "
                    f"{type(self).__name__}'s {name} is {shown}. {self._nesting_advice(name)}"
                )
        return BaseEstimator.set_params(self, **params)

    def _nesting_advice(self, name: str) -> str:
        return f"Pass an estimator as {name}, such as a Source or a MetaEmbedding."
