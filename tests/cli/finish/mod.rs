mod skipped_hooks;
