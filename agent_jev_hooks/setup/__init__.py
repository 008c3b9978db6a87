"""Getting wired: editing the hosts' settings, the plugin manifests, and checking that it all works."""
