apiVersion: v2
name: stand-in
version: 1.0.0
description: Does with a custom profile what docs/export.md says that Mokka's chart does, in Helm's own functions.
