// Imports an ES module for the bundle. Code that the launcher has compiled from its cache cannot do that itself.
module.exports = (url) => import(url)
