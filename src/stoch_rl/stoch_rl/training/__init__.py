"""PPO, run folders and export: the only part of Stoch that needs torch."""
