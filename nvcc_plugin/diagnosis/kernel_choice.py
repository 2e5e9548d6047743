"""Limits a report to the kernels that the user named."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nvcc_plugin.results.listing import Listing
from nvcc_plugin.results.profile import Profile
from nvcc_plugin.toolchain.symbols import base_name, without_parameters
from nvcc_plugin.vocabulary import terms


def is_chosen(kernel: str, names: Sequence[str]) -> bool:
    """`scale`, `maths::scale` and `scale<float>` all name `maths::scale<float>`."""
    whole = without_parameters(kernel).replace(" ", "")
    bare = whole.partition("<")[0]
    spellings = {kernel.replace(" ", ""), whole, bare, base_name(kernel)}
    spellings.add(base_name(kernel) + whole.removeprefix(bare))
    return not names or any(name.replace(" ", "") in spellings for name in names)


def unmatched(names: Sequence[str], kernels: Iterable[str]) -> str | None:
    """The message for a name that fits none of the kernels."""
    known = list(dict.fromkeys(kernels))
    for name in names:
        if not any(is_chosen(kernel, [name]) for kernel in known):
            listed = ", ".join(f"`{kernel}`" for kernel in known[:20]) or "none"
            return f"{terms().kernel} names `{name}`, which is not among the kernels: {listed}."
    return None


def chosen_profile(profile: Profile, names: Sequence[str]) -> Profile:
    return replace(
        profile,
        kernels=tuple(each for each in profile.kernels if is_chosen(each.name, names)),
        lines=tuple(each for each in profile.lines if is_chosen(each.kernel, names)),
        advice=tuple(each for each in profile.advice if is_chosen(each.kernel, names)),
        metrics=tuple(each for each in profile.metrics if is_chosen(each.kernel, names)),
    )


def chosen_listing(listing: Listing, names: Sequence[str]) -> Listing:
    return replace(
        listing,
        resources=tuple(each for each in listing.resources if is_chosen(each.name, names)),
        passages=tuple(each for each in listing.passages if is_chosen(each.function, names)),
    )
