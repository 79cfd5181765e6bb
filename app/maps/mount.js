// Streamlit calls this on every update. The drawing lives on, so nothing flickers or loses zoom.

function mount(Drawing, { parentElement, data, setStateValue }) {
  const drawing = (parentElement.drawing ??= new Drawing(parentElement));
  drawing.update(unpack(data), (message) => setStateValue("message", message));
  return () => {
    drawing.close();
    drawing.node.remove();
    delete parentElement.drawing;
  };
}
