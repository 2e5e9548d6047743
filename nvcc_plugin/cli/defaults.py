"""The defaults that the environment gives to the command and the stand-ins."""

from nvcc_plugin.common.helper import OptionError, Options, from_values
from nvcc_plugin.errors import UsageError
from nvcc_plugin.options import OPTION_VARIABLES, from_environment


def default_options() -> Options:
    given = from_environment()
    for name, value in given.items():
        try:
            from_values({name: value})
        except OptionError as error:
            raise UsageError(f"{OPTION_VARIABLES[name]} is wrong. {error}") from None
    return from_values(given)
