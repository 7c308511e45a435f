windows: {ui: true}
