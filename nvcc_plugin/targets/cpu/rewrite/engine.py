"""How rewritten code names the engine."""

ENGINE = "::nvcc_plugin::engine::"
