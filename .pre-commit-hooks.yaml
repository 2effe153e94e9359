- id: gridreach-vision
  name: Check figures for colors that color-blind readers confuse
  entry: gridreach vision
  language: system
  files: (?i)\.(png|jpe?g|webp|gif|tiff?|svgz?|pdf)$
  require_serial: true
