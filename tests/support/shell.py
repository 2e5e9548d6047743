from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from support.cell import Cell, Runs
from traitlets.config import Config


class _Shell(InteractiveShell):
    shown_error = None

    def _showtraceback(self, etype, evalue, stb):
        self.shown_error = "\n".join(stb)


class Notebook(Runs):
    def __init__(self, folder, before=""):
        self.folder, self._before = folder, before

    def __enter__(self):
        self.shell = _Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self.shell.displayhook.write_output_prompt = lambda: None
        self.shell.displayhook.write_format_data = lambda *data: None
        self.variables = self.shell.user_ns
        self.ok(self._before)
        self.ok("%load_ext nvcc_plugin")
        return self

    def __exit__(self, *error):
        self.shell.cleanup()
        _Shell.clear_instance()

    def run(self, source):
        self.shell.shown_error = None
        with capture_output() as captured:
            result = self.shell.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        bundles = [output.data for output in captured.outputs]
        shown = None if error is None else self.shell.shown_error or str(error)
        return Cell(captured.stdout, captured.stderr, shown, bundles, result.result)
