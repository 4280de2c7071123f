#!/bin/sh
# The picture of docs/studio.md, taken in Chromium. It needs `npm ci`.
set -e
TARN=tarn node "$(dirname "$0")/../../../tests/browser/screenshot.js" studio.jpg
