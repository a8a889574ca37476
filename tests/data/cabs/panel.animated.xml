<?xml version="1.0" encoding="utf-8"?>
<openBVE>
  <PanelAnimated>
    <Include><FileName>desk.animated</FileName></Include>
    <Touch>
      <Position>0.5, 2.4, 10</Position>
      <Size>0.1, 0.1, 0.1</Size>
      <CommandEntries>
        <Entry><Name>DoorsLeft</Name></Entry>
        <Entry><Name>ReverserAnyPosition</Name><Option>-1</Option></Entry>
      </CommandEntries>
    </Touch>
    <Group>
      <Number>1</Number>
      <Include><FileName>flasher.csv</FileName></Include>
    </Group>
  </PanelAnimated>
</openBVE>
