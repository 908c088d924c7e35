from command_line import empty_folder, own_module, refusal, rummy  # noqa: F401
