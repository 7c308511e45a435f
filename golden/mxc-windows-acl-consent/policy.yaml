windows: {dacl_mutation: true}
