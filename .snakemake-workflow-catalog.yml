usage:
  mandatory-flags:
    desc: Install the package first (see the README). With no configuration it runs a simulated demo.
    flags:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
