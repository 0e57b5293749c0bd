// Puts JupyterLab's menus, toolbars and side panels away, until the learner asks for them.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const addStyle = (href) => document.head.append(element("link", { rel: "stylesheet", href }));

export function makeFrame({ shell, restored }) {
  const toolbars = new Set();
  let shown = false;

  function arrange() {
    document.body.classList.toggle("callcheck-tools", shown);
    for (const area of ["top", "menu"]) {
      for (const widget of shell.widgets(area)) widget.parent.setHidden(!shown);
    }
    for (const side of ["left", "right"]) {
      if (shell.isSideTabBarVisible(side) !== shown) shell.toggleSideTabBarVisibility(side);
    }
    for (const toolbar of toolbars) toolbar.setHidden(!shown);
    if (!shown) shell.collapseLeft(), shell.collapseRight();
  }
  restored.then(arrange);
  // JupyterLite opens the file browser by itself, some time after it has started.
  shell.layoutModified.connect(() => shown || shell.leftCollapsed || arrange());

  return {
    dress(panel) {
      panel.addClass("callcheck-lesson");
      toolbars.add(panel.toolbar);
      arrange();
    },
    toggle() {
      shown = !shown;
      arrange();
      return shown;
    },
  };
}
