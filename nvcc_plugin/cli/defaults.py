"""The defaults that the environment gives to the command and the stand-ins."""

from nvcc_plugin.common.helper import OptionError, Options, from_values
from nvcc_plugin.errors import UsageError
from nvcc_plugin.options import OPTION_VARIABLES, from_environment


def default_options() -> Options:
    try:
        return from_values(from_environment())
    except OptionError as error:
        raise UsageError(f"{' or '.join(OPTION_VARIABLES.values())} is wrong. {error}") from None
