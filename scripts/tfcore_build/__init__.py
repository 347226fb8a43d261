"""The build driver: profiles, toolchains and wheel checks. See docs/building.md."""
