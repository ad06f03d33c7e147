// A report's charts are printed as they were drawn, so they are drawn finer than a screen needs.
// The library reads this once, as it is loaded.
if (document.getElementById('view') && devicePixelRatio < 2) window.devicePixelRatio = 2;
