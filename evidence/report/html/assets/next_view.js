/**
 * The line to look at, and the command that measures the case alone.
 * @param {{line?: {place: string, function: Name, edited: boolean}, command?: string}} section
 * @returns {Node[]}
 */
views.next = ({line, command}) => {
  const parts = [];
  if (line) {
    parts.push(element("p", "", "Look at ", element("code", "", element("b", "", line.place)),
      line.edited ? ", an edited line in " : ", in ", nameElement(line.function), "."));
  }
  if (command) parts.push(element("p", "", "To measure this case alone:"), element("pre", "command", command));
  return parts;
};
