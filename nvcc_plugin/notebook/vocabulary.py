"""The magics' own words for the cures that the core suggests."""

from nvcc_plugin.vocabulary import Vocabulary

NOTEBOOK = Vocabulary(
    program="this cell",
    programs="Cells",
    unnamed_source="this cell",
    folder="the notebook's folder",
    info="%cuda_info",
    clear_cache="%cuda_cache --clear",
    pip="%pip",
    result="--result",
    give_input='Give it some with --stdin "…", or type it as the program runs with --interactive.',
    add_main="Add int main() { ... }, or save the code with %%cuda --name FILE "
    "and build it with the rest using %cuda_run.",
    call_kernels=" To call its kernels from Python, use %%cuda --module NAME.",
    add_definition="If it is in a saved file, build the files together with %cuda_run",
    drop_definition="Remove one with %cuda_files --delete FILE, or name the files to build: "
    "%cuda_run a.cu b.cu.",
    add_header="first run the cell that saves it (%%cuda --name $header)",
    keep_program=" --name F --compile gives ./result.out, and --show gives the GPU's code.",
)
