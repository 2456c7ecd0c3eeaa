# Name the models to compare here. They must be able to see images.
configs: {}
