"""Run the repair cycle as a frozen, resumable experiment, with a blinded review behind a gate."""
