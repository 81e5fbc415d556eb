// Tell a drag from a tap, for a mouse, a pen or a finger.

const LEAST_DRAG = 8; // pixels; less is a tap

/** Follow the pointer that went `down`. It ends in just one of `onDrop`, `onTap` and `onCancel`. */
export function followPointer(down, { onDrag, onDrop, onTap, onCancel }) {
  const held = new AbortController();
  const listen = (name, listener) =>
    addEventListener(name, (event) => event.pointerId === down.pointerId && listener(event), {
      signal: held.signal,
    });
  let isDrag = false;
  listen("pointermove", (event) => {
    isDrag ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > LEAST_DRAG;
    if (isDrag) onDrag?.(event);
  });
  listen("pointerup", () => {
    held.abort();
    (isDrag ? onDrop : onTap)?.();
  });
  listen("pointercancel", () => {
    held.abort();
    onCancel?.();
  });
}
