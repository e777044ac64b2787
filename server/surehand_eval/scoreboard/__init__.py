"""The same jobs in the same words for any agent, judged by checks that share no code with it."""
