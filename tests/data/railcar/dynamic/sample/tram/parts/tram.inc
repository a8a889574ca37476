models: (p1).t3d#
animations: 2 1 0 0 0 0 0 1 0 1 -1
lowpolyinterior: parts\inside
attachments:
{
[ parts/pole parts/bow ]
}
animwheelprefix: Wheel0
animdoorprefix: door
animstepprefix: step
animwiperprefix: wiper
loads: { passengers: loads/people }
endmodels

sounds:
curve: { range: 100 sound1: squeal.wav}
horn1: [ bell1.wav [1]bell.wav ]
endsounds

internaldata:
relay: click.wav

cab1definition: -1 1 4  1 1 5
driver1pos: 0 2.5 4.5
cab1model: parts/desk.t3d

cab2definition: -1 1 -5  1 1 -4
driver2sitpos: 0 2.5 -4.5
cab2model: parts/desk.t3d

dirkey: { reverser mov 0.1 0 0 soundinc: [ a.wav b.wav ] }
brakectrl: brake mov 0.1 0 0.1
tachometer: needle movvar 0.01 0 0 36 0.02
distcounter: drums dgt 1 0 0
battery_sw: { battery mov 0.05 0 0 type: toggle }
i-door_left: left

cab0definition: 0 0 0 0 0 0
cab0model: none
